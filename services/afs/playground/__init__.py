"""The page that `afs ui` serves.

A `State` holds all that a visitor has chosen. A `Plan` derives jobs from it, and a job is a value that
names all its inputs. A `Visit` keeps each answer under its job, and the view looks answers up by the jobs of
the present state. So an answer to any other inputs has no way onto the screen.
"""
