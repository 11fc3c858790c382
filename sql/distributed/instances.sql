-- The instances in the `files` of all partitions, each of which counted them and their slots from 1.
SELECT * REPLACE (
    instance_id + [{{instances_before}}][file_index::BIGINT + 1] AS instance_id,
    slot_id + [{{slots_before}}][file_index::BIGINT + 1] AS slot_id
)
FROM {{files}}
