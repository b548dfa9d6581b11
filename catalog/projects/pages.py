from catalog.views.projects import GamePages as GamePages
from catalog.views.projects import ProjectPages as ProjectPages
