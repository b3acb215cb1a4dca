Feature: Settings

  Scenario: Saved settings are there after a reload
    Given I open "/settings"
    When I fill "Name" with "Anna ${unique}"
    And I select "Express" from "Delivery"
    And I check "Newsletter"
    And I click the "Save" button
    Then a POST request to "**/api/settings" returned 200
    And I see "Saved"
    When I reload the page
    Then the "Name" field has the value "Anna ${unique}"
    And the "Delivery" field has the value "Express"
    And the "Newsletter" checkbox is checked
