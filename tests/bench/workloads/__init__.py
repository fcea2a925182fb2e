"""One workload a file, found by its name. Each has:

    a docstring     whose first line says what the work is
    measure(agent)  does it with a Contender, checks that it was done, and gives {row: figure};
                    less is better
    TARGETS         {row: the lead over the best peer that we aim for}; optional
    CEILINGS        {row: the most that our own figure may be}; optional
    AGENTS          the names that can do this work, if not all can
"""
