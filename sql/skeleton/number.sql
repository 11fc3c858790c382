-- Numbers the activities of `traces` in the table `alphabet`.
CREATE OR REPLACE TEMP TABLE alphabet AS {{include skeleton/alphabet}}
