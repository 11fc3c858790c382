FROM log_skeleton(
    log := $log,
    noise := $noise,
    required := $required,
    forbidden := $forbidden,
    split := $split,
    boundary := $boundary
)
