Feature: Sign in
  Scenario: Ann signs in
    Given I open "/login"
    When I fill the "Email" field with "ann@example.test"
    And I click the "Sign in" button
    Then I see "Welcome, Ann"
