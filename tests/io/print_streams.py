"""Opens each series as ParaView's Open dialog does, and saves what it shows of the last frame as JSON.

Usage: pvpython print_streams.py OUTPUT SERIES...
"""

import json
import sys
from pathlib import Path

from paraview import servermanager, simple

seen = {}
for series in sys.argv[2:]:
    reader = simple.OpenDataFile(series)
    if series.endswith(".png.series"):
        reader.ReadAsImageStack = False
        reader.UpdatePipelineInformation()
    times = list(reader.TimestepValues)
    reader.UpdatePipeline(times[-1])
    data = servermanager.Fetch(reader)
    pressure = data.GetPointData().GetArray("pressure")
    count = data.GetNumberOfPoints()
    seen[Path(series).name] = {
        "times": times,
        "count": count,
        "bounds": reader.GetDataInformation().GetBounds(),
        "points": [data.GetPoint(i) + pressure.GetTuple(i) for i in range(count)] if pressure else [],
    }
Path(sys.argv[1]).write_text(json.dumps(seen))
