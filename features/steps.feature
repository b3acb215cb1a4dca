Feature: The shop's own steps

  Each scenario here defines a phrase that every feature, and every agent, can use.

  @step
  Scenario: I am signed in as "<email>"
    Signs in through the form.

    Given I open "/login"
    When I fill "Email" with "<email>"
    And I fill "Password" with "open-sesame"
    And I click the "Sign in" button
    Then I see "Welcome"

  @step
  Scenario: I add "<item>" to the cart
    Adds one of a product from the list.

    When I click the "Add to cart" button in the listitem containing "<item>"
    Then I see "Added <item> to your cart"

  @step
  Scenario: the total is "<amount>"
    Checks the total on the cart's page.

    Then the element with test id "total" has the text "<amount>"
