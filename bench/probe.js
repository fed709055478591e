// Preloaded into each measured process, which then reports its own use when it is signalled.
let serial = 0;
process.on("SIGUSR2", () => {
  const { user, system } = process.cpuUsage();
  const rssMb = process.memoryUsage.rss() / 1e6;
  const peakMb = (process.resourceUsage().maxRSS * 1024) / 1e6;
  console.log(
    `usage ${++serial} ${JSON.stringify({ cpuMs: (user + system) / 1000, rssMb, peakMb })}`,
  );
});
