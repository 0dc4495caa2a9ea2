// Builds and updates elements. Strings only ever become text nodes.

const svgTags = new Set(['svg', 'path', 'rect', 'line', 'text', 'g']);

// Control characters, and those that reorder or hide text, are spelled out.
const unseen = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069]/g;
const spell = (c) => `‹U+${c.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}›`;

/** h('a.row', {href, onclick}, ...children) makes an element. Attributes are optional. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split('.').filter(Boolean);
  const node = svgTags.has(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
  node.classList.add(...classes);
  node.handlers = {};
  for (const [key, value] of Object.entries(children[0]?.constructor === Object ? children.shift() : {})) {
    if (key.startsWith('on')) node[key] = node.handlers[key] = value;
    else if (value || value === 0) node.setAttribute(key, value === true && !key.startsWith('aria-') ? '' : value);
  }
  for (const child of nodes(children)) node.append(child);
  return node;
}

function nodes(children) {
  return children.flat(Infinity).filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : new Text(String(child).replace(unseen, spell))));
}

/** fill gives parent new children, and keeps the focus, selection and open parts of the old. */
export function fill(parent, ...children) {
  const wanted = nodes(children);
  const key = (node) => node.dataset?.key;
  const keys = new Set(wanted.map(key));
  for (const old of [...parent.childNodes]) if (key(old) && !keys.has(key(old))) old.remove();
  wanted.forEach((node, i) => {
    const old = parent.childNodes[i];
    if (old?.nodeName === node.nodeName && key(old) === key(node)) update(old, node);
    else parent.insertBefore(node, old ?? null);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function update(old, node) {
  if (node instanceof Text) {
    if (old.data !== node.data) old.data = node.data;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...node.getAttributeNames()])) {
    const value = node.getAttribute(name);
    if (name === 'open' || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  for (const name in { ...old.handlers, ...node.handlers }) old[name] = node.handlers[name] ?? null;
  old.handlers = node.handlers;
  fill(old, [...node.childNodes]);
}

const ring = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z';
const icons = {
  running: 'M8 1.75A6.25 6.25 0 1 1 1.75 8',
  queued: ring,
  cooldown: `${ring}M8 4.75V8l2.25 1.5`,
  watching: 'M1.25 8S3.75 3.25 8 3.25 14.75 8 14.75 8 12.25 12.75 8 12.75 1.25 8 1.25 8zM8 6.25a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5z',
  succeeded: `${ring}M5.25 8.25l2 2 3.5-4`,
  failed: `${ring}M5.75 5.75l4.5 4.5m0-4.5-4.5 4.5`,
  cancelled: `${ring}M5.25 8h5.5`,
  refused: `${ring}M3.6 3.6l8.8 8.8`,
  pull: 'M4 5.5v5M4 2a1.75 1.75 0 1 0 0 3.5A1.75 1.75 0 0 0 4 2zm0 8.5A1.75 1.75 0 1 0 4 14a1.75 1.75 0 0 0 0-3.5zm8 0a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5zm0 0V5.75a2 2 0 0 0-2-2H8.25',
  shield: 'M8 1.5l5.5 2v4.25c0 3.25-2.25 5.75-5.5 6.75-3.25-1-5.5-3.5-5.5-6.75V3.5zM5.75 8l1.6 1.6 3-3.35',
  alert: 'M8 2l6.5 11.5h-13zM8 6.5v3m0 2v.01',
  pause: 'M5.5 3.25v9.5m5-9.5v9.5',
  play: 'M4.75 2.75v10.5L13 8z',
  retry: 'M13.25 8A5.25 5.25 0 1 1 11.5 4.1M12 1.5v3H9',
  search: 'M7 2.25a4.75 4.75 0 1 0 0 9.5 4.75 4.75 0 0 0 0-9.5zm3.5 8.25L14 14',
  theme: `${ring}M8 1.75v12.5M8 5h5.4M8 8h6.25M8 11h5.4`,
  help: `${ring}M6.25 6.5A1.75 1.75 0 1 1 8 8.25V9m0 2.25v.01`,
  lock: 'M3.25 7.25h9.5v6.5h-9.5zM5.25 7.25V5a2.75 2.75 0 0 1 5.5 0v2.25',
  file: 'M3.25 1.75h6l3.5 3.5v9h-9.5zM5.75 8.25h4.5M5.75 11h4.5',
  chart: 'M3 13.5v-5m5 5v-11m5 11v-7.5',
  out: 'M5 11l6-6M5.75 5H11v5.25',
};

export const icon = (name) => h(`svg.icon.is-${name}`, { viewBox: '0 0 16 16', 'aria-hidden': true }, h('path', { d: icons[name] }));

/** outside links to another site, if url is a web address. */
export function outside(name, url, ...children) {
  return /^https?:\/\//i.test(url ?? '')
    ? h(`a${name}`, { href: url, target: '_blank', rel: 'noopener noreferrer' }, ...children)
    : h(`span${name}`, ...children);
}
