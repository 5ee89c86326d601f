// Runs first in every page of a test, so that what happens cannot depend on the speed of the machine.
{
  const DEBOUNCE = 300;
  const PATIENCE = 5_000;
  const { setTimeout: later, clearTimeout: cancel, fetch: ask } = window;
  const [{ text }, { timeout }, { readAsDataURL }] = [Response.prototype, AbortSignal, FileReader.prototype];

  // A page tells a double tap by `performance.now`. Here that moves only by a pause before each press: see `set_pause`.
  window.testClock = { now: 0, pause: 1_000, pending: new Set() };
  performance.now = () => testClock.now;
  for (const press of ["mousedown", "keydown"]) addEventListener(press, () => (testClock.now += testClock.pause), true);

  // The page waits far longer than usual before it gives up on an answer or puts a notice away.
  const stretched = (time) => (time >= PATIENCE ? time * 20 : time);
  AbortSignal.timeout = (time) => timeout.call(AbortSignal, stretched(time));

  // `settle` waits for what is pending, which is each request, file being read and short timer.
  function pending(promise) {
    testClock.pending.add(promise);
    return promise.finally(() => testClock.pending.delete(promise));
  }
  window.fetch = (...request) => pending(ask(...request));
  Response.prototype.text = function () {
    return pending(text.call(this));
  };
  FileReader.prototype.readAsDataURL = function (blob) {
    pending(new Promise((resolve) => this.addEventListener("loadend", resolve)));
    readAsDataURL.call(this, blob);
  };
  window.setTimeout = (step, time = 0, ...rest) => {
    const timer = later(() => (testClock.pending.delete(timer), step(...rest)), stretched(time));
    if (time <= DEBOUNCE) testClock.pending.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => (testClock.pending.delete(timer), cancel(timer));
}
