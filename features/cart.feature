Feature: The cart

  Background:
    Given I open "/"

  Scenario: A new cart is empty
    When I click the "Cart" link in the navigation
    Then the URL is "/cart"
    And I see "Your cart is empty."
    And the "Checkout" button is disabled

  Rule: The total follows the items

    Background:
      Given I add "Tea" to the cart
      And I add "Coffee" to the cart
      And I open "/cart"

    @smoke
    Scenario: Two products
      Then I see 2 of the "Remove" button in the "Cart" region
      And the total is "$10.50"

    Scenario: One more of a product
      When I click the "Increase quantity" button in the row containing "Tea"
      Then I see "2" in the row containing "Tea"
      And the total is "$14.50"

    Scenario: Removing a product
      When I click the "Remove" button in the row containing "Tea"
      Then I do not see "Tea" in the "Items" table
      And the total is "$6.50"

    Scenario: Checking out
      When I click the "Checkout" button
      Then I see "Thank you!"
      And the page passes "no_console_errors, no_network_failures"
