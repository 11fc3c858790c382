SELECT settings FROM runs WHERE step = $step
