"""Frequent infix patterns: the result of the Valid Tree Miner (Martini, Schuster, van der Aalst).

A pattern is read as a walk over *units* (`forest`), and each step of it carries a *label*
(`alphabet`). All frequent walks grow a step at a time (`growth`, `extension`, `support`), and the
closed and maximal ones are told apart (`closure`).

A pattern with gaps is a series of such infixes and of activities (`parts`). The frequent series are
the paths of an `automaton` over their earliest `ends`, from which they are listed (`gaps`).

Either kind is handed over as a `listing` (`infixes`, `gapped`). It is joined by the user's own
patterns (`included`), and spelled out as tables (`spelling`, `mined`).
"""
