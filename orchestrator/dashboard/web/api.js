// Talks to the daemon. The token is kept for this tab and this port alone.

const tabs = new BroadcastChannel('sentinel');
const token = () => sessionStorage.getItem('token');

/** session tells of 'locked', with the reason as its detail, when the daemon refuses the token. */
export const session = new EventTarget();

// A hidden tab may go on offering a token from before a restart.
const refused = new Set();

// A tab opened from a link in the dashboard asks the others for the token.
tabs.addEventListener('message', ({ data }) => {
  if (data.wanted && token()) tabs.postMessage({ token: token() });
  else if (data.token && !token() && !refused.has(data.token)) {
    sessionStorage.setItem('token', data.token);
    session.dispatchEvent(new Event('unlocked'));
  }
});

/** signIn trades the ticket in the address, if any, and throws unless there is a token. */
export async function signIn() {
  const ticket = location.hash.match(/^#ticket=(.*)/)?.[1];
  if (ticket !== undefined) {
    history.replaceState(null, '', '#/');
    const response = await fetch('api/session', { method: 'POST', body: JSON.stringify({ ticket }) });
    if (response.ok) sessionStorage.setItem('token', (await response.json()).token);
    else if (!token()) {
      tabs.postMessage({ wanted: true });
      throw new Error('This link has been used, or has expired.');
    }
  }
  if (!token()) {
    tabs.postMessage({ wanted: true });
    throw new Error('Agents share this machine, so the dashboard opens only from a link that sentinel gives you.');
  }
}

async function request(path, options) {
  const used = token();
  const response = await fetch(`api/${path}`, { ...options, headers: { Authorization: `Bearer ${used}` } }).catch((error) => {
    throw options.signal?.aborted ? error : new Error('the daemon cannot be reached');
  });
  if (response.status === 401 && used === token()) {
    refused.add(used);
    sessionStorage.removeItem('token');
    session.dispatchEvent(new CustomEvent('locked', { detail: 'sentinel has restarted since this tab signed in.' }));
    tabs.postMessage({ wanted: true });
  }
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

export const get = async (path, signal) => (await request(path, { signal })).json();
export const post = (path, body = {}) => request(path, { method: 'POST', body: JSON.stringify(body) });

/**
 * listen hands server-sent events to on[name], until signal aborts or an 'end' comes. It
 * holds no connection while the tab is hidden, and comes back after on.error. EventSource
 * cannot send a header.
 */
export async function listen(path, on, signal) {
  for (let wait = 500; !signal.aborted;) {
    if (document.hidden) {
      await new Promise((shown) => document.addEventListener('visibilitychange', shown, { once: true }));
      continue;
    }
    const hidden = new AbortController();
    const either = AbortSignal.any([signal, hidden.signal]);
    document.addEventListener('visibilitychange', () => hidden.abort(), { signal: either });
    try {
      for await (const [name, data] of events(await request(path(), { signal: either }))) {
        if (either.aborted) break;
        wait = 500;
        on[name]?.(data);
        if (name === 'end') return;
      }
      throw new Error('the daemon closed the connection');
    } catch (error) {
      if (either.aborted) continue;
      on.error(error);
      await new Promise((done) => setTimeout(done, wait));
      wait = Math.min(2 * wait, 8000);
    } finally {
      hidden.abort();
    }
  }
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ''; ;) {
    const { value, done } = await reader.read();
    if (done) return;
    const blocks = (rest + value).split('\n\n');
    rest = blocks.pop();
    for (const block of blocks) {
      const [name, data] = block.split('\n');
      yield [name.slice('event: '.length), JSON.parse(data.slice('data: '.length))];
    }
  }
}

/** coalesced wraps an async job, so that the calls made while it runs lead to one more run. */
export function coalesced(job) {
  let running = false, again = false;
  return async () => {
    again = true;
    if (running) return;
    for (running = true; again;) {
      again = false;
      await job();
    }
    running = false;
  };
}
