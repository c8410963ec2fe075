"""Routes through niv_maze, and the map that the circuit learned of it."""

from beside import beside, circuit, save

import basalganglia as bg
from basalganglia.claims.variants import part

slides, _ = circuit("best_goal")
models = beside(slides, keep=part("training", "valued", "devalued", "overtraining", "overtrained"))
figure = bg.plot.routes(models, ["training", "valued", "devalued", "overtrained"])
figure.suptitle("Tests are one run without food. Cheese is devalued in the last two")
save(figure, __file__)
save(bg.plot.learned_map(slides), __file__, "_map")
