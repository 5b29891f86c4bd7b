# Slipstream wrote this file, and the next run in this folder replaces it. To change it, make a copy beside it.
"""Opens the results in this folder in ParaView.

paraview --script=view.py        shows the scene
pvpython view.py [PICTURE.png]   saves a picture of it, by default as view.png
"""

import ctypes
import itertools
import json
import math
import os
import re
import sys
import time
from pathlib import Path
from typing import Any

import numpy
from paraview import simple
from vtkmodules.vtkRenderingCore import vtkRenderWindow

Proxy = Any  # ParaView makes the classes of its sources, filters and views while it runs.
Entry = dict[str, Any]

SCENE: Entry = json.loads(r"""@scene@""")
BOX = numpy.reshape(SCENE["box"], (3, 2)).T  # Each box in this script is its lowest and its highest corner.
INK = [0.1, 0.12, 0.15]
GREY = [0.75, 0.77, 0.8]

# ParaView puts its own min, max and abs into the main module before it runs a filter's script. This removes them.
RESTORE_BUILTINS = """
import __main__
for name in ("abs", "all", "any", "max", "min", "sum"):
    vars(__main__).pop(name, None)
"""
# A frame has a point at the centre of each cell. Threshold needs the cells themselves, or it drops thin parts.
# An axis with one cell has a point on each of its sides already.
CELLS_INFORMATION = """
pipeline = self.GetExecutive()
self.GetOutputInformation(0).Set(pipeline.WHOLE_EXTENT(), [end for count in {points} for end in (0, count)], 6)
"""
CELLS_REQUEST = """
pipeline = self.GetExecutive()
information = self.GetInputInformation(0, 0)
information.Set(pipeline.UPDATE_EXTENT(), information.Get(pipeline.WHOLE_EXTENT()), 6)
"""
CELLS_SCRIPT = """
frame, image = inputs[0], self.GetOutput()
shown = frame.GetDimensions()
counts = [1 if planned == 1 else count for planned, count in zip({points}, shown)]
image.SetDimensions([count + 1 for count in counts])
image.SetSpacing(frame.GetSpacing())
image.SetOrigin([
    start - (step / 2 if count > 1 else 0) for start, step, count in zip(frame.GetOrigin(), frame.GetSpacing(), counts)
])
for name in frame.PointData.keys():
    values = frame.PointData[name]
    components = values.shape[1:]
    values = values.reshape(shown[::-1] + components)[: counts[2], : counts[1], : counts[0]]
    output.CellData.append(values.reshape((-1,) + components), name)
"""
# A Calculator would take the names of the user's scalars as parts of its formula.
SUM_SCRIPT = """
import numpy
frames, results = inputs[0], output
for frame, result in zip(frames, results) if frames.IsA("vtkCompositeDataSet") else [(frames, results)]:
    cells = frame.GetNumberOfCells()
    if cells > 0:
        sizes = [numpy.abs(frame.CellData[name]).reshape(cells, -1).sum(axis=1) for name in {fields!a}]
        result.CellData.append(numpy.sum(sizes, axis=0), {title!a})
"""
# A moving body's file has it in its given place. Each row of its table has a time, an angle and a shift.
MOTION_INFORMATION = """
pipeline = self.GetExecutive()
self.GetOutputInformation(0).Set(pipeline.TIME_RANGE(), [0, {end}], 2)
"""
MOTION_SCRIPT = """
import numpy
from vtkmodules.vtkCommonTransforms import vtkTransform
from vtkmodules.vtkFiltersGeneral import vtkTransformPolyDataFilter
information, key = self.GetOutputInformation(0), self.GetExecutive().UPDATE_TIME_STEP()
now = information.Get(key) if information.Has(key) else 0
times, *columns = numpy.array("{rows}".split(), float).reshape(-1, 5).T
angle, *shift = [numpy.interp(now, times, column) for column in columns]
motion = vtkTransform()
motion.Translate(numpy.add({centre}, shift))
motion.RotateWXYZ(numpy.degrees(angle), {axis})
motion.Translate(numpy.negative({centre}))
moved = vtkTransformPolyDataFilter()
moved.SetTransform(motion)
moved.SetInputData(self.GetInput())
moved.Update()
self.GetOutput().ShallowCopy(moved.GetOutput())
"""


def find_folder() -> Path:
    """Returns the folder of this script. ParaView's window may not set __file__, but Linux knows its command line."""
    if "__file__" in globals():
        return Path(__file__).absolute().parent
    command_line = Path("/proc/self/cmdline")
    words = os.fsdecode(command_line.read_bytes()).split("\0") if command_line.exists() else []
    for place, word in enumerate(words):
        if words[place - 1] == "--script" or word.startswith("--script="):
            return Path(word.removeprefix("--script=")).absolute().parent
    if not Path("view.py").exists():
        raise RuntimeError("view.py cannot tell where its results are; start ParaView in their folder")
    return Path.cwd()


def bounds_of(source: Proxy) -> Any:
    return numpy.reshape(source.GetDataInformation().GetBounds(), (3, 2)).T


def names_of(arrays: Proxy) -> list[str]:
    return [array.Name for array in arrays]


def label_of(field: str, suffix: str) -> str:
    units = SCENE["units"].get(field, SCENE["units"].get(field.partition("_")[2], ""))
    units = units.replace("degC", "\u00b0C").replace("^2", "\u00b2").replace("^3", "\u00b3")
    return field + suffix + ("" if units in ("", "1") else f" ({units})")


class Scene:
    """A render view at one time, with a colour bar for each field that it shows."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.time = 0.0
        self.ranges: dict[str, list[float]] = {}
        self.view = simple.GetActiveViewOrCreate("RenderView")
        self.view.UseColorPaletteForBackground = 0
        self.view.Background = [1, 1, 1]
        self.view.OrientationAxesLabelColor = INK
        self.view.UseFXAA = 1

    def open(self, entry: Entry) -> Proxy:
        """Returns None for a stream that has no frame yet."""
        path = self.folder / entry["file"]
        if not path.is_file():
            return None
        is_series = path.suffix == ".series"
        if is_series and not json.loads(path.read_bytes())["files"]:
            return None
        reader = simple.OpenDataFile(str(path))
        simple.RenameSource(entry["name"], reader)
        return reader

    def go_to_last_frame(self, reader: Proxy) -> None:
        self.time = float(numpy.max(reader.TimestepValues))
        animation = simple.GetAnimationScene()
        animation.UpdateAnimationUsingDataTimeSteps()
        animation.AnimationTime = self.view.ViewTime = self.time
        caption = (SCENE["run"] + " t = {time:.5g} s").strip()
        clock = simple.AnnotateTimeFilter(reader, registrationName="time", Format=caption)
        simple.Show(clock, self.view, Color=INK, FontSize=18)

    def is_empty(self, source: Proxy) -> bool:
        source.UpdatePipeline(self.time)
        return bool(source.GetDataInformation().GetNumberOfCells() == 0)

    def show(self, source: Proxy, field: str | None = None, **properties: Any) -> Proxy:
        """Shows a surface in the colours of a field, or else in grey."""
        source.UpdatePipeline(self.time)
        display = simple.Show(source, self.view)
        display.SetRepresentationType("Surface")
        display.ColorArrayName = ["POINTS", ""]
        simple.SetProperties(display, **{"DiffuseColor": GREY, "AmbientColor": GREY, **properties})
        for association, arrays in (("POINTS", source.PointData), ("CELLS", source.CellData)):
            if field is not None and field in names_of(arrays):
                display.ColorArrayName = [association, field]
                display.LookupTable = self.colour_map(field, arrays[field])
        return display

    def colour_map(self, field: str, array: Proxy) -> Proxy:
        """Widens the field's colour map to the range of this array. A plane's vorticity keeps its sign."""
        is_signed = field == "vorticity" and SCENE["dimensions"] == 2
        is_vector = array.GetNumberOfComponents() > 1 and not is_signed
        map_name = re.sub("^speed$", "velocity", field)  # Both show the same quantity, so they share a colour bar.
        ends = self.ranges.setdefault(map_name, [])
        ends += filter(math.isfinite, array.GetRange(2 if is_signed else -1 if is_vector else 0))
        colours = simple.GetColorTransferFunction(map_name)
        if is_signed:
            simple.SetProperties(colours, VectorMode="Component", VectorComponent=2)
            ends += [-end for end in ends]  # The pale middle of the map then stands for 0.
        preset = (
            "Cool to Warm" if is_signed or "pressure" in field else "Turbo" if "temperature" in field else "Viridis"
        )
        known = simple.servermanager.vtkSMTransferFunctionPresets.GetInstance().HasPreset(preset)
        colours.ApplyPreset(preset if known else preset + " (matplotlib)", True)  # The names differ between releases.
        low, high = min(ends, default=0), max(ends, default=0)
        colours.RescaleTransferFunction(low, high if high > low else low + 1)
        # A plume from a point is a thousand times thinner a short way from its source.
        if field.removeprefix("mean_") in SCENE["plumes"] and high > max(1000 * low, 0):
            colours.RescaleTransferFunction(high / 1000, high)
            colours.MapControlPointsToLogSpace()
            colours.UseLogScale = 1
        colours.AutomaticRescaleRangeMode = "Never"
        bar = simple.GetScalarBar(colours, self.view)
        title = label_of(field, "_z" if is_signed else " magnitude" if is_vector else "")
        simple.SetProperties(bar, Title=title, ComponentTitle="", Visibility=1)
        return colours

    def arrange_colour_bars(self) -> None:
        width = 0.84 / max(len(self.ranges), 2)
        for number, field in enumerate(self.ranges):
            bar = simple.GetScalarBar(simple.GetColorTransferFunction(field), self.view)
            simple.SetProperties(
                bar,
                AutoOrient=0,
                Orientation="Horizontal",
                WindowLocation="Any Location",
                Position=[0.5 + width * (number - len(self.ranges) / 2 + 0.1), 0.04],
                ScalarBarLength=0.8 * width,
                TitleColor=INK,
                LabelColor=INK,
                LabelFontSize=14,
                RangeLabelFormat="%.4g" if "%" in bar.RangeLabelFormat else "{:.4g}",
            )

    def aim_camera(self, box: Any, normal: int, slant: float) -> None:
        """Fits a box into the view, as seen from `slant` radians beside the axis `normal`, and a little above."""
        is_flat = slant == 0
        upright = numpy.eye(3)[1 if is_flat else 2]
        back = numpy.diag([1.0, -1, 1])[2 if is_flat else min(normal, 1)]
        height = 2 * slant if normal == 2 else 0.55 * slant  # A level plane is seen from well above.
        back = math.cos(slant) * back - math.sin(slant) * numpy.cross(upright, back) + height * upright
        back /= numpy.linalg.norm(back)
        right = numpy.cross(upright, back)
        right /= numpy.linalg.norm(right)
        up = numpy.cross(back, right)
        corners = numpy.array(list(itertools.product(*box.T))) - box.mean(axis=0)
        aspect = self.view.ViewSize[0] / self.view.ViewSize[1]
        # The scene takes these shares of the height and the width, which leaves room for the colour bars.
        heights = numpy.maximum(abs(corners.dot(up)) / 0.76, abs(corners.dot(right)) / (0.94 * aspect))
        distance = max(corners.dot(back) + heights / math.tan(math.radians(self.view.CameraViewAngle / 2)))
        target = box.mean(axis=0) - 0.08 * max(heights) * up
        simple.Render(self.view)  # The first rendering resets the camera.
        simple.SetProperties(
            self.view,
            InteractionMode="2D" if is_flat else "3D",
            CameraParallelProjection=int(is_flat),
            CameraParallelScale=max(heights),
            CameraFocalPoint=target.tolist(),
            CameraPosition=(target + distance * back).tolist(),
            CameraViewUp=upright.tolist(),
            CenterOfRotation=box.mean(axis=0).tolist(),
        )


def as_cells(reader: Proxy, stream: Entry) -> Proxy:
    if stream["is_refined"]:
        return reader
    cells = simple.ProgrammableFilter(Input=reader, registrationName=stream["name"] + " as cells")
    cells.RequestInformationScript = RESTORE_BUILTINS + CELLS_INFORMATION.format(points=stream["points"])
    cells.RequestUpdateExtentScript = RESTORE_BUILTINS + CELLS_REQUEST
    cells.Script = RESTORE_BUILTINS + CELLS_SCRIPT.format(points=stream["points"])
    return cells


def in_motion(reader: Proxy, body: Entry) -> Proxy:
    if "motion" not in body:
        return reader
    moved = simple.ProgrammableFilter(Input=reader, registrationName=body["name"] + " in motion")
    end = body["motion"]["rows"].split()[-5]
    moved.RequestInformationScript = RESTORE_BUILTINS + MOTION_INFORMATION.format(end=end)
    moved.Script = RESTORE_BUILTINS + MOTION_SCRIPT.format(**body["motion"])
    return moved


def threshold(source: Proxy, name: str, field: str, low: float, high: float) -> Proxy:
    cells = simple.Threshold(Input=source, registrationName=name)
    # The constructor would replace a limit of 0 with one from the data.
    simple.SetProperties(cells, Scalars=["CELLS", field], LowerThreshold=low, UpperThreshold=high)
    return cells


def shown_field(stream: Entry) -> str | None:
    """The first field, unless a flow carries another that only follows the default ones."""
    fields: list[str] = [field for field in stream["fields"] if field != "solid"]
    if fields[:2] == ["velocity", "pressure"] and set(fields[2:3]) & set(SCENE["carried"]):
        return fields[2]
    return fields[0] if fields else None


def shows_solids(stream: Entry) -> bool:
    """Whether the shown field also exists in some bodies of a flow."""
    return bool(SCENE["some_bodies_conduct"]) and (shown_field(stream) or "").endswith("temperature")


def computed_cells(scene: Scene, source: Proxy, stream: Entry, name: str = "") -> Proxy:
    """Drops the solid cells of a flow that have no values, and the empty space around bodies that conduct heat."""
    is_flow = SCENE["model"] == "flow"
    if not SCENE["bodies"] or not (is_flow or SCENE["only_bodies_conduct"]):
        return source
    name = name or ("fluid cells" if is_flow else "solid cells")
    if "solid" in stream["fields"] and not shows_solids(stream):
        return threshold(source, name, "solid", *((0, 0.5) if is_flow else (0.5, 1)))
    # All fields are 0 in those cells. A scalar or a vorticity is often 0 elsewhere too, and so is a rounded pressure.
    evidence = "velocity|speed|temperature" + ("" if stream["is_rounded"] else "|velocity_.|pressure|heat_flux(_.)?")
    if not any(re.fullmatch(f"(mean_|rms_)?({evidence})", field) for field in stream["fields"]):
        return source
    title = "sum of all fields"
    total = simple.ProgrammableFilter(Input=source, registrationName=title, CopyArrays=1)
    summed = [field for field in stream["fields"] if field != "solid"]
    total.Script = RESTORE_BUILTINS + SUM_SCRIPT.format(fields=summed, title=title)
    cells = threshold(total, name, title, 1e-300, 1e300)
    return source if scene.is_empty(cells) else cells  # A fluid at rest is 0 everywhere.


def choose_normal(stream: Entry) -> int:
    """A slice is upright, with z up and x to the right, unless the stream is much thinner along another axis."""
    if SCENE["dimensions"] == 2:
        return 2
    points = stream["points"]
    return min(range(3), key=lambda axis: points[axis] * (0.5 if axis == 1 else 1))


def show_cells(scene: Scene, reader: Proxy, stream: Entry, centre: Any) -> Proxy:
    """Shows a stream of frames, with any slice near `centre`. Returns the source that it shows."""
    cells = as_cells(reader, stream)
    field = shown_field(stream)
    is_volume = min(stream["points"]) > 1
    if field is None:
        is_duct = any(body["is_duct"] for body in SCENE["bodies"])
        name, value = ("fluid cells", 0) if is_duct else ("solid cells", 1)
        filled = threshold(cells, name, "solid", value, value)
        scene.show(filled, DiffuseColor=[0.3, 0.55, 0.85]).SetRepresentationType("Surface With Edges")
        return filled
    if is_volume and SCENE["only_bodies_conduct"]:
        bodies = computed_cells(scene, cells, stream)
        scene.show(bodies, field, Ambient=0.2)
        return bodies
    has_heat = SCENE["model"] == "heat" or (shows_solids(stream) and not any(b["is_duct"] for b in SCENE["bodies"]))
    if is_volume and has_heat and SCENE["bodies"] and "solid" in stream["fields"]:
        solids = threshold(cells, "solid cells", "solid", 0.5, 1)
        scene.show(computed_cells(scene, solids, stream, "conducting bodies"), field, Ambient=0.2)

    # The plane passes through the centres of cells, or close to them on finer levels. On a side it would be ambiguous.
    cells.UpdatePipeline(scene.time)
    box, normal = bounds_of(cells), choose_normal(stream)
    spacing = (box[1] - box[0]) / stream["points"]
    layer = numpy.clip((centre - box[0]) // spacing, 0, numpy.array(stream["points"]) - 1)
    plane = simple.Slice(Input=cells, registrationName="slice", Triangulatetheslice=0)
    plane.SliceType.Normal = numpy.eye(3)[normal].tolist()
    plane.SliceType.Origin = (box[0] + (layer + 0.499) * spacing).tolist()
    plane.UpdatePipeline(scene.time)
    if "vtkGhostType" in names_of(plane.CellData):
        plane = threshold(plane, "finest cells", "vtkGhostType", 0, 0)  # This drops the cells that finer ones cover.
    shown = computed_cells(scene, plane, stream)
    scene.show(shown, field, Ambient=1, Diffuse=0, AmbientColor=[1, 1, 1])
    return shown


def choose_main_stream(streams: list[Entry]) -> Entry | None:
    """Prefers a stream with more than `solid`, then a volume to a plane, then the most cells."""
    return max(
        (stream for stream in streams if stream["kind"] == "cells"),
        key=lambda stream: (stream["fields"] != ["solid"], min(stream["points"]) > 1, math.prod(stream["points"])),
        default=None,
    )


def show_surfaces(scene: Scene, streams: list[Entry], readers: dict[str, Proxy]) -> set[str]:
    """Shows the isosurfaces and a surface stream of each body. Returns the bodies that it has shown."""
    shown = set()
    for stream in streams:
        reader = readers[stream["name"]]
        if stream["kind"] == "isosurface":
            scene.show(reader, next(iter(stream["fields"][1:]), None), Ambient=0.2)
        elif stream["kind"] == "surface" and stream["body"] not in shown and not scene.is_empty(reader):
            field = next(name for name in names_of(reader.PointData) if name != "Normals")
            scene.show(reader, field, Ambient=0.2, LineWidth=5)
            shown.add(stream["body"])
    return shown


def region_of_interest(bodies: Any) -> Any:
    """A flow's bodies get a margin of a few times their size, which holds their wake."""
    margin = 5 * max(bodies[1] - bodies[0]) if SCENE["model"] == "flow" else max(BOX[1] - BOX[0])
    return numpy.clip([bodies[0] - margin, bodies[1] + margin], BOX[0], BOX[1])


def place_of_slice(corners: Any) -> Any:
    """Takes the bodies' boxes. Returns their middle, or the largest one's along an axis where that meets no body."""
    middle = (corners[:, 0].min(axis=0) + corners[:, 1].max(axis=0)) / 2
    is_met = ((corners[:, 0] <= middle) & (middle <= corners[:, 1])).any(axis=0)
    largest = corners[(corners[:, 1] - corners[:, 0]).sum(axis=1).argmax()]
    return numpy.where(is_met, middle, largest.mean(axis=0))


def build_scene(folder: Path) -> Scene:
    scene = Scene(folder)
    readers = {stream["name"]: scene.open(stream) for stream in SCENE["streams"]}
    streams = [stream for stream in SCENE["streams"] if readers[stream["name"]] is not None]
    main = choose_main_stream(streams)
    if streams:
        scene.go_to_last_frame(readers[(main or streams[0])["name"]])
    else:
        print(f"{folder} has no frames, so the scene shows only the box and the bodies.")

    bodies = [(body, scene.open(body)) for body in SCENE["bodies"]]
    bodies = [(body, in_motion(reader, body)) for body, reader in bodies if reader is not None]
    bodies = [(body, reader) for body, reader in bodies if not scene.is_empty(reader)]
    corners = numpy.clip([bounds_of(reader) for _, reader in bodies] or [BOX], BOX[0], BOX[1])
    around = numpy.array([corners[:, 0].min(axis=0), corners[:, 1].max(axis=0)])
    shown = show_cells(scene, readers[main["name"]], main, place_of_slice(corners)) if main else None
    coloured = show_surfaces(scene, streams, readers)

    is_flat = SCENE["dimensions"] == 2
    shows_bodies = main is not None and SCENE["only_bodies_conduct"] and min(main["points"]) > 1
    for body, reader in bodies:
        if is_flat:
            outline = simple.Slice(Input=reader, registrationName=body["name"] + " in 2D", Triangulatetheslice=0)
            outline.SliceType.Normal, outline.SliceType.Origin = [0, 0, 1], [0, 0, 0]
            if body["name"] not in coloured:
                scene.show(outline, DiffuseColor=INK, LineWidth=2)
        elif body["name"] not in coloured and not shows_bodies:
            has_values = main and (SCENE["model"] != "flow" or main["fields"] == ["solid"] or shows_solids(main))
            hides_cells = body["is_duct"] or has_values
            display = scene.show(reader, Opacity=0.25 if hides_cells else 1, Ambient=0.15)
            if has_values:  # A surface that lies exactly on the sides of its cells would flicker.
                simple.SetProperties(display, Origin=bounds_of(reader).mean(axis=0).tolist(), Scale=[1.003] * 3)

    size, centre = (BOX[1] - BOX[0]).tolist(), BOX.mean(axis=0).tolist()
    box = simple.Box(registrationName="box", XLength=size[0], YLength=size[1], ZLength=size[2], Center=centre)
    scene.show(box, AmbientColor=[0.55, 0.58, 0.62]).SetRepresentationType("Outline")
    scene.arrange_colour_bars()
    if is_flat:
        scene.aim_camera(BOX, 2, 0)
    elif main is None and coloured:
        scene.aim_camera(around, 2, 0.55)
    elif shows_bodies:
        scene.aim_camera(region_of_interest(around), 1, 1.0)
    else:
        scene.aim_camera(region_of_interest(around), choose_normal(main) if main else 1, 0.55)
    simple.SetActiveSource(shown or box)
    simple.Render(scene.view)
    return scene


def hold_display() -> bool:
    """Connects to the X server for good. Xvfb restarts when its last client leaves, and ParaView then aborts."""
    library = ctypes.CDLL("libX11.so.6")
    library.XOpenDisplay.restype = ctypes.c_void_p
    for _ in range(20):
        if library.XOpenDisplay(None):
            return True
        time.sleep(0.1)
    return False


def main() -> None:
    folder = find_folder() / SCENE["run"]
    if not Path(sys.argv[0] if sys.argv else "").name.endswith(".py"):
        build_scene(folder)
        return
    if vtkRenderWindow().IsA("vtkXOpenGLRenderWindow") and not hold_display():
        sys.exit("This pvpython needs a display. Without one, run: xvfb-run pvpython view.py")
    picture = next((word for word in sys.argv[1:] if word.lower().endswith(".png")), "view.png")
    simple.GetActiveViewOrCreate("RenderView").ViewSize = [1600, 900]
    if not simple.SaveScreenshot(picture, build_scene(folder).view):
        sys.exit(f"cannot write {picture}")
    print(f"Saved {picture}")


main()
