"""Process models: the bridge to pm4py, and which patterns a model can perform.

A model is read (`reading`) as a Petri net (`net`). Its complete runs are a graph (`runs`), on
which all orderings of a pattern are tried (`orderings`). Where that graph is too large, `judge`
turns to smaller nets that still give a certain answer (`reduction`).
"""
