/** Resolves on the first request to stop. A second one ends the process at once. */
export function stopRequested(): Promise<string> {
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  return new Promise((resolve) => {
    const stop = (signal: string) => {
      // npm passes a terminal's Ctrl-C on, so that one key press arrives twice.
      setTimeout(() => {
        for (const name of signals) process.off(name, stop);
      }, 1000).unref();
      resolve(signal);
    };
    for (const name of signals) process.on(name, stop);
  });
}
