// Playwright Test as the benchmark runs it: JUnit on, video and trace off.
module.exports = {
  testDir: '.',
  fullyParallel: true,
  outputDir: process.env.BENCH_OUT + '/results',
  reporter: [['junit', { outputFile: process.env.BENCH_OUT + '/junit.xml' }]],
  use: { baseURL: process.env.BENCH_URL, launchOptions: { executablePath: process.env.BENCH_BROWSER } },
};
