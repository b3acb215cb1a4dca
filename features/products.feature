Feature: The product list

  Background:
    Given I open "/"

  Scenario: Searching narrows the list
    When I type "co" into the "Search" field
    Then I see 2 of the "Add to cart" button
    And I see "Cocoa"
    But I do not see the "Honey" heading

  Scenario: A search that finds nothing says so
    When I fill "Search" with "anchovies"
    Then I see "No products match your search."

  @viewport:360x800
  Scenario: The list fits a phone
    Then I see the "Tea" heading
    And the page passes "no_horizontal_overflow"
