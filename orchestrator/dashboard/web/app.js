// Signs in, follows the daemon, and shows the page that the address names.
//
// A page is a function of {path, query, live, signal}, whose signal aborts when the page is
// left. It returns {root, draw, load, move}: draw is called each second and on any news,
// load when there are new events, and move, if present, when only the rest of the address changes.
import { coalesced, listen, session, signIn } from './api.js';
import { h, icon } from './dom.js';
import { setClock } from './format.js';
import { drawFrame } from './frame.js';
import { listPage } from './list.js';
import { overviewPage } from './overview.js';
import { signalPage } from './signal.js';
import { statsPage } from './stats.js';

const pages = new Map([['', overviewPage], ['signals', listPage], ['stats', statsPage], ['signal', signalPage]]);
const main = document.getElementById('page');

const live = { view: null, activity: {}, offline: '' };
let connection, page;

function draw() {
  drawFrame(live.view, live.offline, page?.name);
  page?.draw();
}

function route() {
  if (!live.view) return;
  const [where, search] = location.hash.slice(2).split('?');
  const [asked, ...path] = where.split('/');
  const name = pages.has(asked) ? asked : '', query = new URLSearchParams(search);
  if (page?.move && page.name === name && page.subject === path[0]) return page.move(path);
  const first = !page, left = new AbortController();
  page?.left.abort();
  page = { ...pages.get(name)({ path, query, live, signal: left.signal }), name, subject: path[0], left };
  page.load = coalesced(page.load);
  main.replaceChildren(page.root);
  scrollTo(0, 0);
  if (!first) main.focus({ preventScroll: true });
  draw();
  page.load();
}

function disconnect() {
  connection?.abort();
  page?.left.abort();
  page = live.view = null;
  live.offline = '';
  draw();
}

function lock(reason) {
  disconnect();
  document.title = 'sentinel';
  main.replaceChildren(h('div.locked', icon('lock'), h('h1', 'Open the dashboard from your terminal'), h('p', reason), h('pre', 'sentinel dashboard')));
}

function onOverview(view) {
  const news = view.seq !== live.view?.seq || live.offline;
  Object.assign(live, { view, offline: '' });
  if (!page) return route();
  draw();
  if (news) page.load();
}

async function connect() {
  try {
    await signIn();
  } catch (error) {
    return lock(error.message);
  }
  disconnect();
  connection = new AbortController();
  listen(() => 'live', {
    clock: setClock,
    overview: onOverview,
    activity(agents) { live.activity = agents; draw(); },
    error(error) { live.offline = error.message; draw(); },
  }, connection.signal);
}

session.addEventListener('locked', (event) => lock(event.detail));
session.addEventListener('unlocked', connect);
addEventListener('hashchange', () => (location.hash.startsWith('#ticket=') ? connect() : route()));
setInterval(() => document.hidden || draw(), 1000);
connect();
