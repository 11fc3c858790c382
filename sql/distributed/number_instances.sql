SELECT * REPLACE (instance_id + {{instances_before}} AS instance_id) FROM {{instances}}
