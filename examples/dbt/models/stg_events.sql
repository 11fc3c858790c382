-- One row per activity instance, under the names that the functions read.
SELECT case_id, activity, start_time, end_time, amount, channel
FROM read_csv('{{ var("events") }}')
