// Godog is a peer in the benchmark: the notes workload as a team would write it
// by hand, with godog and playwright-go.
package main

import (
	"context"
	"flag"
	"log"
	"os"

	"github.com/cucumber/godog"
	"github.com/mxschmitt/playwright-go"
)

func main() {
	workers := flag.Int("workers", 1, "scenarios at once")
	flag.Parse()
	driver, err := playwright.Run(&playwright.RunOptions{DriverDirectory: os.Getenv("BENCH_DRIVER")})
	if err != nil {
		log.Fatal(err)
	}
	browser, err := driver.Chromium.Launch(playwright.BrowserTypeLaunchOptions{ExecutablePath: new(os.Getenv("BENCH_BROWSER"))})
	if err != nil {
		log.Fatal(err)
	}
	status := godog.TestSuite{
		ScenarioInitializer: func(sc *godog.ScenarioContext) { defineSteps(sc, browser) },
		Options:             &godog.Options{Paths: flag.Args(), Concurrency: *workers, Strict: true, Format: "junit:" + os.Getenv("BENCH_OUT") + "/junit.xml"},
	}.Run()
	if err := driver.Stop(); err != nil {
		log.Fatal(err)
	}
	os.Exit(status)
}

func defineSteps(sc *godog.ScenarioContext, browser playwright.Browser) {
	var page playwright.Page
	sc.Before(func(ctx context.Context, _ *godog.Scenario) (_ context.Context, err error) {
		page, err = browser.NewPage()
		return ctx, err
	})
	sc.After(func(ctx context.Context, _ *godog.Scenario, _ error) (context.Context, error) {
		return ctx, page.Close()
	})
	sc.Step(`^I open "(.*)"$`, func(path string) error {
		_, err := page.Goto(os.Getenv("BENCH_URL") + path)
		return err
	})
	sc.Step(`^I fill "(.*)" with "(.*)"$`, func(label, value string) error { return page.GetByLabel(label).Fill(value) })
	sc.Step(`^I click the "(.*)" button$`, func(name string) error {
		return page.GetByRole("button", playwright.PageGetByRoleOptions{Name: name}).Click()
	})
	sc.Step(`^I see "(.*)"$`, func(text string) error {
		return playwright.NewPlaywrightAssertions().Locator(page.GetByText(text)).ToBeVisible()
	})
}
