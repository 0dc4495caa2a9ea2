// Carries out an operator's commands, and says how they went.
import { post } from './api.js';
import { h, icon } from './dom.js';
import { prose } from './format.js';

function toast(tone, text) {
  const note = h(`div.toast.${tone}`, icon(tone === 'bad' ? 'alert' : 'succeeded'), h('span', prose(text)));
  document.getElementById('toasts').append(note);
  setTimeout(() => note.remove(), tone === 'bad' ? 10000 : 3500);
}

const pending = new Set();

/** act resolves to whether the command was taken. A double click sends it once. */
export async function act(path, body, success) {
  if (pending.has(path)) return false;
  pending.add(path);
  try {
    await post(path, body);
    toast('good', success);
    return true;
  } catch (error) {
    toast('bad', error.message);
    return false;
  } finally {
    pending.delete(path);
  }
}

/** ask shows a dialog, and resolves to whether its last button was chosen. */
export function ask(title, body, dismiss, confirm) {
  const dialog = h('dialog', { 'aria-labelledby': 'question' }, h('h2', { id: 'question' }, title), body, h('div.buttons',
    h('button.button', { onclick: () => dialog.close() }, dismiss),
    confirm && h('button.button.danger.solid', { onclick: () => dialog.close('yes') }, confirm)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener('close', () => {
    dialog.remove();
    resolve(dialog.returnValue === 'yes');
  }));
}
