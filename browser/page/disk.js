// A folder of Python's memory, kept in IndexedDB. Each file is a blob, with a patch for each block written since.
// So a save costs by what changed, and a file is read only when Python first opens it.

import { LITTLE_ROOM, openStore, result, roomLeft } from "./common.js";

export const FOLDER = "/campaigns";
const BLOCK = 4096; // SQLite's page
const MOST_PATCHES = 1_000;
const BETWEEN_TRIALS = 10 * 60_000;
const STORES = ["files", "blobs", "patches", "count"];

export class Displaced extends Error {}

let room;
export const measureRoom = async () => (room = await roomLeft());

// Chrome reports the same whole number of gibibytes free however full it is. The only way to know is to try a write.
export let trialFailed = false;
let lastTrial = -Infinity;

export async function tryRoom() {
  if (Date.now() - lastTrial < BETWEEN_TRIALS) return;
  lastTrial = Date.now();
  try {
    if ((await roomLeft()) % 2 ** 30 !== 0) return;
    const file = await (await navigator.storage.getDirectory()).getFileHandle("trial", { create: true });
    const draft = await file.createWritable();
    await draft.write(new Uint8Array(LITTLE_ROOM)).finally(() => draft.abort().catch(() => {}));
    trialFailed = false;
  } catch (fault) {
    // Chrome may break off a write that it has refused before it says why.
    trialFailed = ["QuotaExceededError", "AbortError"].includes(fault.name);
  }
}

const storesOf = (transaction) => Object.fromEntries(STORES.map((name) => [name, transaction.objectStore(name)]));

// Reading writes nothing, so a store that is full still gives up its campaigns.
export async function readDisk() {
  const [db] = await Promise.all([openStore(), measureRoom()]);
  const stores = storesOf(db.transaction(STORES));
  const reads = [stores.files.getAll(), stores.blobs.getAll(), stores.patches.getAll(), stores.count.get(0), stores.count.get("identity")];
  const [files, blobs, patches, count = 0, identity] = await Promise.all(reads.map(result));
  return { db, files, blobs, patches: Map.groupBy(patches, ({ path }) => path), count, identity };
}

// Whether the store that was read is gone. One that cannot be opened again counts as gone.
export const isCleared = ({ identity }) =>
  openStore()
    .then((db) => result(db.transaction("count").objectStore("count").get("identity")))
    .then((found) => found !== identity, () => true);

export const campaignsInMemory = (FS) =>
  FS.readdir(FOLDER).filter((name) => name.endsWith(".boline")).map((name) => {
    try {
      return { name, bytes: FS.readFile(`${FOLDER}/${name}`) };
    } catch {
      return { name }; // Python had never read it from the store
    }
  });

function patched(buffer, patches, size) {
  const bytes = new Uint8Array(size);
  bytes.set(new Uint8Array(buffer).subarray(0, size));
  for (const { block, data } of patches) if (block * BLOCK < size) bytes.set(data.subarray(0, size - block * BLOCK), block * BLOCK);
  return bytes;
}

// The campaigns as they are stored. This needs no Python.
export async function storedCampaigns() {
  const { files, blobs, patches } = await readDisk();
  const campaigns = [];
  for (const [place, { path, size }] of files.entries()) {
    const name = path.slice(FOLDER.length + 1);
    if (/^[^/]+\.boline$/.test(name)) campaigns.push({ name, bytes: patched(await blobs[place].arrayBuffer(), patches.get(path) ?? [], size) });
  }
  return campaigns;
}

// Gives `save`, which resolves once all that Python has written is on the device. If it ever fails, it always will.
export function mount(FS, { db, files, blobs, patches, count }) {
  const kept = new Map();
  const written = new WeakMap();
  let saving = Promise.resolve();

  FS.mkdir(FOLDER);
  for (const [place, { path, size, mtime }] of files.entries()) {
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    const node = Object.assign(FS.create(path, 0o600), { usedBytes: size, mtime });
    const own = patches.get(path) ?? [];
    let bytes;
    const read = () => patched(new FileReaderSync().readAsArrayBuffer(blobs[place]), own, size);
    Object.defineProperty(node, "contents", { get: () => (bytes ??= read()), set: (to) => (bytes = to) });
    kept.set(path, { node, size, patched: new Set(own.map(({ block }) => block)) });
  }

  const { write, statfsNode } = FS;
  FS.write = (stream, buffer, offset, length, position, ...rest) => {
    const done = write(stream, buffer, offset, length, position, ...rest);
    const from = position ?? stream.position - done;
    const blocks = written.get(stream.node) ?? written.set(stream.node, new Set()).get(stream.node);
    for (let block = Math.floor(from / BLOCK); block * BLOCK < from + done; block++) blocks.add(block);
    return done;
  };
  // Boline asks before it keeps an automatic copy, so that none takes the room that play needs.
  FS.statfsNode = (node) => ({ ...statfsNode(node), bsize: BLOCK, frsize: BLOCK, bavail: Math.min(2 ** 30, Math.floor(room / BLOCK)) });

  function* filesIn(node, path) {
    if (FS.isDir(node.mode)) for (const [name, child] of Object.entries(node.contents)) yield* filesIn(child, `${path}/${name}`);
    else yield [path, node];
  }

  // The writes that would bring the store level with memory as it is at this instant.
  function changes() {
    const [steps, had] = [[], kept.size];
    const present = new Map(filesIn(FS.lookupPath(FOLDER).node, FOLDER));
    const dropPatches = (path) => steps.push(({ patches }) => patches.delete(IDBKeyRange.bound([path, 0], [path, Infinity])));
    for (const path of kept.keys()) {
      if (present.has(path)) continue;
      kept.delete(path);
      dropPatches(path);
      steps.push(({ files, blobs }) => [files.delete(path), blobs.delete(path)]);
    }
    const removals = steps.length;
    for (const [path, node] of present) {
      const [was, blocks, size, mtime] = [kept.get(path), written.get(node) ?? new Set(), node.usedBytes, node.mtime];
      if (was?.node === node && was.size === size && !blocks.size) continue;
      const bytes = node.contents?.subarray(0, size) ?? new Uint8Array();
      const patchable = was?.node === node && size >= was.size && was.patched.size + blocks.size <= MOST_PATCHES;
      for (const block of patchable ? blocks : []) {
        const data = bytes.slice(block * BLOCK, (block + 1) * BLOCK);
        was.patched.add(block);
        steps.push(({ patches }) => patches.put({ path, block, data }, [path, block]));
      }
      if (!patchable) {
        const blob = new Blob([bytes]);
        dropPatches(path);
        steps.push(({ blobs }) => blobs.put(blob, path));
      }
      steps.push(({ files }) => files.put({ path, size, mtime }, path));
      kept.set(path, { node, size, patched: patchable ? was.patched : new Set() });
      written.delete(node);
    }
    return { steps, had, puts: steps.length > removals };
  }

  // Saves and files are counted. A Python that wakes in a frozen tab finds that either has moved, and writes nothing.
  // A save that only removes is not counted, as a full store refuses any transaction that puts something.
  async function commit({ steps, had, puts }) {
    const transaction = db.transaction(STORES, "readwrite", { durability: "strict" });
    const stores = storesOf(transaction);
    const [saves = 0, held] = await Promise.all([stores.count.get(0), stores.files.count()].map(result));
    if (saves !== count || held !== had) throw new Displaced();
    try {
      for (const step of steps) step(stores);
      if (puts) stores.count.put(++count, 0);
    } catch (fault) {
      transaction.abort();
      throw fault;
    }
    await result(transaction);
    await tryRoom(); // between saves, so that it never takes the room that one needs
    measureRoom();
  }

  return () => {
    const due = changes();
    // A full store may have no room even to note a removal. Having refused once, it then lets one through.
    if (due.steps.length) saving = saving.then(() => commit(due).catch((fault) => (due.puts ? Promise.reject(fault) : commit(due))));
    return saving;
  };
}
