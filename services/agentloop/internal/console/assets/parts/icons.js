import { h } from "../dom.js";

const ring = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2";

const paths = {
  good: "M3 8.5l3.2 3.2L13 4.8",
  bad: "M4 4l8 8M12 4l-8 8",
  busy: "M8 2.5A5.5 5.5 0 1 1 2.5 8",
  person: "M8 2.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5M3 13.5c.5-2.5 2.5-3.5 5-3.5s4.5 1 5 3.5",
  paused: "M6 4v8M10 4v8",
  idle: ring,
  stopped: `${ring}M4 12l8-8`,
  light: "M8 5.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  dark: "M13.5 9.5A6 6 0 1 1 6.5 2.5a5 5 0 0 0 7 7z",
  keyboard: "M1.5 4h13v8h-13zM4.5 6.8h0M8 6.8h0M11.5 6.8h0M5.5 9.5h5",
  outward: "M7 3H3v10h10V9M10 2.5h3.5V6M13.5 2.5L8 8",
  download: "M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M3 13.5h10",
  positive: "M8 3.5v9M3.5 8h9",
  negative: "M3.5 8h9",
};

/** @param {keyof typeof paths} name */
export const icon = (name) => h("svg.icon", { class: `icon-${name}`, viewBox: "0 0 16 16", "aria-hidden": true }, h("path", { d: paths[name] }));
