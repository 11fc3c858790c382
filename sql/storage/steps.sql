SELECT step FROM {{runs}}
