"use strict";
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const frames = data.frames.list;
const WIDTH = 1000;
const HEAT = ["#fff3c4", "#fdc86b", "#f58a3d", "#d9402b", "#7f1030"];
const CURVES = ["#2563c9", "#d9402b", "#12803a", "#8e44ad", "#c98a00", "#0e8f9b"];

// The part of the plan that is shown: its centre, pixels per metre, and the canvas's height.
let view;

function pen(id, height) {
  const canvas = $(id), ratio = 2;
  [canvas.width, canvas.height] = [WIDTH * ratio, height * ratio];
  const context = canvas.getContext("2d");
  context.scale(ratio, ratio);
  context.font = "13px system-ui, sans-serif";
  return context;
}

const pixel = ([x, y]) => [WIDTH / 2 + (x - view.x) * view.scale, view.height / 2 - (y - view.y) * view.scale];

function trace(context, paths, place = pixel) {
  context.beginPath();
  for (const path of paths) path.forEach((point, i) => context[i ? "lineTo" : "moveTo"](...place(point)));
}

function stroke(context, paths, colour, width, place) {
  trace(context, paths, place);
  Object.assign(context, { strokeStyle: colour, lineWidth: width }).stroke();
}

function drawPlan(id, drawContents) {
  const context = pen(id, view.height);
  Object.assign(context, { fillStyle: "#dfe3ea" }).fillRect(0, 0, WIDTH, view.height);
  const [[west], [east]] = data.floors[$("floor").value].corners;
  context.rect(pixel([west - 5, 0])[0], 0, (east - west + 10) * view.scale, view.height);
  context.clip();
  context.save();
  trace(context, data.walls);
  Object.assign(context, { fillStyle: "#fff" }).fill("evenodd");
  context.clip("evenodd");
  drawContents(context);
  context.restore();
  for (const [name, rings] of data.exits) {
    trace(context, rings);
    Object.assign(context, { fillStyle: "#2fae5a88" }).fill("evenodd");
    const [x, y] = pixel(rings[0][0]);
    const left = Math.min(x + 3, WIDTH - context.measureText(name).width - 3);
    if (x < WIDTH) Object.assign(context, { fillStyle: "#0b4d22" }).fillText(name, left, Math.max(y - 4, Math.min(y + 14, 14)));
  }
  stroke(context, data.walls, "#39424f", 1);
  stroke(context, data.lines, "#8e44ad", 2);
  stroke(context, data.doors, "#e07b00", 3);
  stroke(context, data.landings, "#123a7a", 2);
  const metres = 10 ** Math.floor(Math.log10(200 / view.scale)), start = Math.max(pixel([west, 0])[0], 10);
  const bar = [start, start + metres * view.scale].map((x) => [x, view.height - 8]);
  stroke(context, [bar], "#1c2330", 2, (point) => point);
  Object.assign(context, { fillStyle: "#1c2330" }).fillText(`${metres} m`, bar[1][0] + 5, view.height - 4);
}

function drawReplay() {
  const time = +$("time").value, [x0, y0] = data.frames.origin;
  const index = Math.max(frames.findLastIndex((frame) => frame[0] <= time), 0);
  const [from, now] = frames[index] ?? [0, []], [to, next] = frames[index + 1] ?? [from + 1, []];
  const share = (time - from) / (to - from), later = new Map();
  for (let i = 0; i < next.length; i += 3) later.set(next[i], i);
  drawPlan("replay", (context) => {
    for (let i = 0; i < now.length; i += 3) {
      const j = later.get(now[i]);
      let [dx, dy] = j === undefined ? [0, 0] : [next[j + 1] - now[i + 1], next[j + 2] - now[i + 2]];
      const speed = Math.hypot(dx, dy) / 100 / (to - from);
      // Nobody walks this fast: they have changed floor.
      if (speed > 10) [dx, dy] = [0, 0];
      const centre = pixel([(x0 + now[i + 1] + dx * share) / 100, (y0 + now[i + 2] + dy * share) / 100]);
      context.beginPath();
      context.arc(...centre, Math.max(data.frames.radius * view.scale, 1.2), 0, 2 * Math.PI);
      Object.assign(context, { fillStyle: speed < 0.3 && j !== undefined ? "#d9402b" : "#2563c9" }).fill();
    }
  });
  $("clock").textContent = `${time.toFixed(1)} s`;
}

function drawMaps() {
  drawReplay();
  drawPlan("density", (context) => {
    for (const [[x, y], peak] of data.density) {
      context.fillStyle = HEAT[Math.min(Math.floor(peak), HEAT.length - 1)];
      context.fillRect(...pixel([x - 0.5, y + 0.5]), view.scale + 0.5, view.scale + 0.5);
    }
  });
}

function showFloor() {
  const [[x0, y0], [x1, y1]] = data.floors[$("floor").value].corners;
  const scale = Math.min((WIDTH - 40) / (x1 - x0), 560 / (y1 - y0));
  view = { x: (x0 + x1) / 2, y: (y0 + y1) / 2, scale, height: Math.round((y1 - y0) * scale) + 40 };
  drawMaps();
}

// Each curve is a name and a list of points.
function drawChart(id, curves, unit) {
  const context = pen(id, 320), points = curves.flatMap((curve) => curve[1]);
  const most = (axis) => points.reduce((most, point) => Math.max(most, point[axis]), 1);
  const [right, top] = [most(0), most(1)], left = points.reduce((least, point) => Math.min(least, point[0]), right - 1);
  const place = ([x, y]) => [60 + ((x - left) / (right - left)) * 770, 285 - (y / top) * 260];
  const ticks = (low, high) => {
    const rough = (high - low) / 8, power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough);
    const all = Array.from({ length: 10 }, (_, i) => +((Math.ceil(low / step) + i) * step).toPrecision(8));
    return all.filter((tick) => tick <= high);
  };
  context.fillText(unit, 10, 14);
  for (const x of ticks(left, right)) context.fillText(`${x} s`, place([x, 0])[0] - 10, 305);
  for (const y of ticks(0, top)) {
    stroke(context, [[[left, y], [right, y]]], "#d9dee6", 1, place);
    context.fillText(y, 10, place([0, y])[1] + 4);
  }
  curves.forEach(([name, curve], index) => {
    const colour = index ? CURVES[(index - 1) % CURVES.length] : "#1c2330";
    stroke(context, [curve], colour, 2, place);
    Object.assign(context, { fillStyle: colour }).fillText(name, 845, 30 + 18 * index);
  });
}

let lastTick = null;
function play(now) {
  if ($("play").textContent === "Play") return;
  $("time").value = +$("time").value + ((now - (lastTick ?? now)) / 1000) * $("speed").value;
  lastTick = now;
  drawReplay();
  if (+$("time").value >= data.frames.end) $("play").textContent = "Play";
  requestAnimationFrame(play);
}

$("play").onclick = () => {
  $("play").textContent = $("play").textContent === "Play" ? "Pause" : "Play";
  if (+$("time").value >= data.frames.end) $("time").value = 0;
  lastTick = null;
  requestAnimationFrame(play);
};
$("time").oninput = drawReplay;
$("floor").onchange = showFloor;
$("replay").onwheel = (event) => {
  event.preventDefault();
  view.scale *= event.deltaY < 0 ? 1.2 : 1 / 1.2;
  drawMaps();
};
$("replay").onpointermove = (event) => {
  if (!event.buttons) return;
  const metres = WIDTH / $("replay").clientWidth / view.scale;
  view.x -= event.movementX * metres;
  view.y += event.movementY * metres;
  drawMaps();
};

$("set-up").textContent = data.set_up;
$("summary").textContent = data.text;
$("time").max = data.frames.end;
// A link such as report.html#30 opens at that second.
$("time").value = +location.hash.slice(1) || 0;
data.floors.forEach((floor, index) => $("floor").add(new Option(floor.name, index)));
$("floor").hidden = data.floors.length < 2;
if (data.frames.one_in > 1) $("sample").textContent = `One person in ${data.frames.one_in} is shown.`;
HEAT.forEach((background, level) => {
  const key = $("legend").appendChild(document.createElement("span"));
  key.textContent = level < HEAT.length - 1 ? `${level} to ${level + 1}` : `${level} or more`;
  Object.assign(key.style, { background, padding: "0.2em 0.6em", color: level > 2 ? "#fff" : "" });
});
showFloor();
drawChart("egress", [
  ["all exits", data.egress.map((counts, second) => [second, counts.reduce((a, b) => a + b)])],
  ...data.exits.map(([name], exit) => [name, data.egress.map((counts, second) => [second, counts[exit]])]),
], "people out");
if (data.times.length > 1) {
  $("ensemble").hidden = false;
  const shares = data.times.sort((a, b) => a - b).map((time, i) => [time, (100 * (i + 1)) / data.summary.ensemble.runs]);
  drawChart("times", [["finished by then", shares]], "% of runs");
}
