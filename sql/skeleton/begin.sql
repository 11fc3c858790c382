-- Makes `options`, `kept_orders` and `traces`, which learning and checking read.
-- The slot `traces` names the stage to take, since splitting is slow to plan even if there is no splitter.
CREATE OR REPLACE TEMP TABLE options AS WITH given AS (SELECT unnest($options)) FROM ({{include skeleton/options}});
CREATE OR REPLACE TEMP TABLE kept_orders AS {{include skeleton/kept_orders}};

CREATE OR REPLACE TEMP VIEW traces AS
WITH unsplit_traces AS ({{include skeleton/traces}}), split_traces AS ({{include skeleton/split}})
FROM {{traces}};
