SELECT step FROM runs
