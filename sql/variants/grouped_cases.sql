-- Each case with its group in order_groups.sql.
SELECT case_id, order_id, case_id COLLATE C IN (SELECT case_id FROM open_case_ids) AS is_open FROM cases
