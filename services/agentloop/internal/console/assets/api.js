// Calls to the console's server, and the token that they carry.

export class Refusal extends Error {
  /**
   * @param {number} status HTTP's, or 0 if the server could not be reached
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// A token lasts as long as its tab, and a new tab asks the others for theirs.
const tabs = new BroadcastChannel("token");
const token = () => sessionStorage.getItem("token") ?? "";

export const hasToken = () => token() !== "";

/** @param {string} text */
export const keepToken = (text) => sessionStorage.setItem("token", text);

export function signOut() {
  tabs.postMessage({ token: "" });
  keepToken("");
  location.reload();
}

/** @param {() => void} changed is called when another tab has given or taken the token */
export function shareToken(changed) {
  tabs.onmessage = (/** @type {MessageEvent<{token?: string}>} */ { data }) => {
    if (data.token === undefined) {
      if (hasToken()) tabs.postMessage({ token: token() });
    } else if (hasToken() === (data.token === "")) {
      keepToken(data.token);
      changed();
    }
  };
  if (!hasToken()) tabs.postMessage({});
}

/** @param {Params} params */
export function queryOf(params) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(params)) {
    for (const value of [values].flat()) if (value !== undefined && value !== "") query.append(name, String(value));
  }
  return query.size ? `?${query}` : "";
}

/**
 * @param {string} route
 * @param {Params} params
 * @param {RequestInit} [options]
 */
async function call(route, params, options) {
  const headers = { "Content-Type": "application/json", ...(hasToken() && { Authorization: `Bearer ${token()}` }) };
  const response = await fetch(`api/${route}${queryOf(params)}`, { ...options, headers }).catch(() => {
    throw new Refusal(0, "");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Refusal(response.status, body.error ?? `HTTP ${response.status}`);
}

/** @param {unknown} error */
export const asRefusal = (error) => (error instanceof Refusal ? error : new Refusal(0, ""));

/**
 * @template {keyof Answers} R
 * @param {R} route
 * @param {Params} params
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answers[R]>}
 */
export async function get(route, params, signal) {
  return (await call(route, params, { signal })).json();
}

/**
 * @param {Deed} deed
 * @param {string} namespace
 * @param {object} decision
 * @returns {Promise<Row>}
 */
export async function post(deed, namespace, decision) {
  return (await call(deed, { namespace }, { method: "POST", body: JSON.stringify(decision) })).json();
}

/**
 * @param {"file" | "log"} route
 * @param {Params} params
 * @param {string} name
 */
export async function download(route, params, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await call(route, params)).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
