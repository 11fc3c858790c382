SELECT pattern_id, pattern, case_count, share
FROM mine_infixes(source := '{{ ref("stg_events").render() }}', min_support := 0.1)
