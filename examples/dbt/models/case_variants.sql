SELECT case_id, variant
FROM concurrency_variants('{{ ref("stg_events").render() }}')
