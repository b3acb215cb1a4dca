const { test, expect } = require('@playwright/test');

for (let n = 1; n <= Number(process.env.BENCH_SCENARIOS); n++) {
  const email = `u${n}@example.test`;
  test(`${email} signs in and saves three notes`, async ({ page }) => {
    await page.goto('/');
    await page.getByLabel('Email').fill(email);
    await page.getByLabel('Password').fill('open-sesame');
    await page.getByRole('button', { name: 'Sign in' }).click();
    await expect(page.getByText(`Welcome, ${email}`)).toBeVisible();
    for (const note of [1, 2, 3]) {
      await page.getByLabel('New note').fill(`note ${note}`);
      await page.getByRole('button', { name: 'Add' }).click();
      await expect(page.getByText(`${note} saved`)).toBeVisible();
    }
  });
}
