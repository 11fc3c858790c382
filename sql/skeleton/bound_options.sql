{{include skeleton/options}}
FROM (
    SELECT
        $noise AS noise, $required AS required, $forbidden AS forbidden, $split AS split,
        $boundary AS boundary
)
