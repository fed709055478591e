// Preloaded into a server, which then finds a fixture's holds as young as when they were stored.
const realNow = Date.now;
const shiftMs = realNow() - Date.parse(process.env.FIXTURE_TIME);
Date.now = () => realNow() - shiftMs;
