Feature: The shop and its server

  Scenario: A cart filled through the API shows in the browser
    When I send a POST request to "/api/cart" with the body:
      """
      {"product": "tea"}
      """
    Then the response status is 200
    And the response contains '{"items": [{"name": "Tea", "quantity": 1}]}'
    And the cookie "shop_session" exists
    When I remember the response field "total" as "total"
    And I open "/cart"
    Then the "Items" table has the rows:
      | Product | Quantity | Price    |
      | Tea     | 1        | ${total} |

  Rule: Settings are saved by one request

    Background:
      Given I open "/settings"
      And I fill in the form:
        | Name       | Anna    |
        | Delivery   | Express |
        | Newsletter | yes     |

    Scenario: Nothing is sent before Save
      Then no request to "/api/settings" was sent
      When I click the "Save" button
      Then a POST request to "/api/settings" was sent with:
        """
        {"name": "Anna", "newsletter": true}
        """

    Scenario: The server is busy
      Given I stub POST requests to "/api/settings" with status 503 and the body '{"error": "Back in a minute"}'
      When I click the "Save" button
      Then the alert has the text "Back in a minute"

    Scenario: The connection drops and comes back
      Given I go offline
      When I click the "Save" button
      Then the alert contains "Please try again"
      When I go back online
      And I click the "Save" button
      Then I see "Saved"
