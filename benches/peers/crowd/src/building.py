"""Times JuPedSim's collision-free speed model on the BUW plan, set-up included.

JuPedSim routes one person into a slit that nobody fits through, so the run is stopped when all
others have left.
"""

import json
import os
import time
from pathlib import Path

import jupedsim
import shapely

STRANDED = 1
MAX_STEPS = 20_000

data = Path(os.environ["VALIDATION_DATA"]) / "crowd"
reference = json.loads((data / "reference/BUW_cfs_a_dt0.01_n300.json").read_text())
text = (data / "plans/BUW.wkt").read_text()

start = time.perf_counter()
simulation = jupedsim.Simulation(
    model=jupedsim.CollisionFreeSpeedModel(), geometry=shapely.from_wkt(text), dt=0.01
)
exits = [
    simulation.add_exit_stage(shapely.from_wkt(area)) for area in reference["exits"]
]
journeys = [
    simulation.add_journey(jupedsim.JourneyDescription([stage])) for stage in exits
]
for x, y, index in reference["agents_x_y_exit"]:
    simulation.add_agent(
        jupedsim.CollisionFreeSpeedModelAgentParameters(
            position=(x, y),
            journey_id=journeys[index],
            stage_id=exits[index],
            radius=0.2,
            desired_speed=1.34,
        )
    )
while simulation.agent_count() > STRANDED and simulation.iteration_count() < MAX_STEPS:
    simulation.iterate()
milliseconds = (time.perf_counter() - start) * 1e3
print(json.dumps({"peer": f"JuPedSim {jupedsim.__version__}", "ms": milliseconds}))
