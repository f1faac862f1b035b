/** The server has one output, so one game plays at a time, whichever tab, browser or device it is in. */

const TAKEN = 4000;

/**
 * Takes the turn from whichever page has it.
 * @param {() => void} onTaken Called when another page takes it in its turn
 * @returns {() => void} Gives it up
 */
export function takeTurn(onTaken) {
  const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/web/turn`);
  socket.onclose = ({ code }) => code === TAKEN && onTaken();
  return () => {
    socket.onclose = null;
    socket.close();
  };
}
