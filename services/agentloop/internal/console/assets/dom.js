// Pages describe themselves as views, and `patch` changes only what differs, so that
// a live update keeps the focus, the selection and what has been typed.
// A string can only ever become a text node or an attribute's value.

const svgTags = new Set(["svg", "g", "path", "circle", "rect", "line", "text", "title"]);

// eslint-disable-next-line no-control-regex -- they are what it looks for
const unseen = /[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

/**
 * Spells out the characters that could hide or reorder what a person approves.
 * @param {string} text
 */
function visible(text) {
  return text.replaceAll("\r\n", "\n").replace(unseen, (character) => `<U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`);
}

/**
 * Describes an element. Among its props, `key` keeps its identity when its siblings
 * change, `style` is an object, and `mounted` is called once it is in the page.
 * @param {string} selector a tag and its classes, like "a.button.primary"
 * @param {Props | null} [props]
 * @param {Child[]} children
 * @returns {View}
 */
export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split(".");
  if (props?.class) classes.push(String(props.class));
  return { tag, props: { ...props, class: classes.join(" ") || undefined }, children: flatten(children) };
}

/**
 * A child that is left out still holds its place, so that those after it keep theirs.
 * @param {Child[]} children
 * @returns {(View | string)[]}
 */
function flatten(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return flatten(child);
    return typeof child === "number" ? String(child) : child || "";
  });
}

/** @type {WeakMap<Node, View | string>} */
const shown = new WeakMap();

/**
 * Makes an element's children those described.
 * @param {Element} parent
 * @param {(View | string)[]} views
 */
export function patch(parent, views) {
  const names = identities(views);
  const nodes = [...parent.childNodes];
  const old = new Map(identities(nodes.map((node) => shown.get(node) ?? "")).map((name, i) => [name, nodes[i]]));
  // Moving a node would take its focus away, so what has gone is removed first.
  const wanted = new Set(names);
  for (const [name, node] of old) if (!wanted.has(name)) node.remove();
  let next = parent.firstChild;
  views.forEach((view, i) => {
    const node = old.get(names[i]) ?? create(view);
    update(node, view);
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  });
}

/** @param {(View | string)[]} views */
function identities(views) {
  let place = 0;
  return views.map((view) => {
    if (typeof view === "string") return `${place++}`;
    return view.props.key === undefined ? `${place++} ${view.tag}` : `${view.tag} ${view.props.key}`;
  });
}

/** @param {View | string} view */
function create(view) {
  if (typeof view === "string") return document.createTextNode("");
  const element = svgTags.has(view.tag) ? document.createElementNS("http://www.w3.org/2000/svg", view.tag) : document.createElement(view.tag);
  const { mounted } = view.props;
  if (typeof mounted === "function") queueMicrotask(() => mounted(/** @type {never} */ (element)));
  return element;
}

/**
 * @param {ChildNode} node
 * @param {View | string} view
 */
function update(node, view) {
  const before = shown.get(node);
  if (before === view) return;
  shown.set(node, view);
  if (typeof view === "string") {
    node.nodeValue = visible(view);
    return;
  }
  const element = /** @type {HTMLElement} */ (node);
  const was = typeof before === "object" ? before.props : {};
  patch(element, view.children);
  for (const name of Object.keys({ ...was, ...view.props })) {
    if (view.props[name] !== was[name] && name !== "key" && name !== "mounted") setProp(element, name, view.props[name]);
  }
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 * @param {Props[string]} value
 */
function setProp(element, name, value) {
  if (name.startsWith("on")) Reflect.set(element, name, value ?? null);
  else if (name === "value") Reflect.set(element, name, value ?? "");
  else if (name === "style") for (const [property, setting] of Object.entries(value ?? {})) element.style.setProperty(property, String(setting));
  else if (value === undefined || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
  else element.setAttribute(name, String(value));
}

let draw = () => {};
let due = false;

/**
 * Keeps an element showing what `describe` returns.
 * @param {Element} root
 * @param {() => Child[]} describe
 */
export function mount(root, describe) {
  draw = () => patch(root, flatten(describe()));
  redraw();
}

export function redraw() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    draw();
  });
}
