FROM {{table}}
