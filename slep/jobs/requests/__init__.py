"""The jobs. Each field is declared here once, with its default, its choices and its help.

Help must be quick, so the module that does a job's work is imported only when the job runs.
"""
