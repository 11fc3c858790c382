INSERT INTO runs VALUES ($step, $settings, now(), $infixdb_version, $format_version)
