Feature: Shopping

  @step
  Scenario: I add "<item>" to the cart
    When I click the "Add to cart" button in the listitem containing "<item>"
    Then I see "Added <item> to your cart"

  Scenario Outline: <item> costs <price>
    Given I open "/"
    When I add "<item>" to the cart
    And I click the "Cart" link
    Then I see "<price>" in the row containing "<item>"

    Examples:
      | item   | price |
      | Tea    | $4.00 |
      | Coffee | $6.50 |

  @setup:ann
  Scenario: Ann signs in once
    Given I am signed in as "ann@example.test"

  @needs:ann @viewport:360x800
  Scenario: Ann stays signed in on her phone
    When I open "/settings"
    Then I see the "Sign out" button
    And the browser has 1 cookie
