"""Frequent infix patterns: the result of the Valid Tree Miner (Martini, Schuster, van der Aalst).

A pattern is read as a walk over *units* (`forest`). Each step of the walk carries a *label*
(`alphabet`). All walks grow a step at a time (`growth`, `extension`), the closed and maximal
ones are told apart (`closure`), and the result is spelled out as tables (`mined`, `spelling`).

A pattern with gaps is a series of such infixes and of activities (`parts`). The frequent series are
the paths of an `automaton`, from which they are listed (`gaps`) and spelled out (`mined_gaps`).
The user's own patterns are searched for, and join the result (`included`).
"""
