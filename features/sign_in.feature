Feature: Signing in

  @smoke
  Scenario: A customer signs in
    Given I open "/login"
    When I fill "Email" with "ann@example.test"
    And I fill "Password" with "open-sesame"
    And I click the "Sign in" button
    Then I see "Welcome, Ann"
    And a POST request to "/api/login" returned 200

  Scenario Outline: Wrong credentials are refused
    Given I open "/login"
    When I fill "Email" with "<email>"
    And I fill "Password" with "<password>"
    And I press "Enter"
    Then a POST request to "/api/login" returned 401
    And I see the "Wrong email or password." alert
    But I do not see "Welcome"

    Examples:
      | email               | password    |
      | ann@example.test    | a-bad-guess |
      | nobody@example.test | open-sesame |

  @setup:ann
  Scenario: Ann signs in once, for the scenarios that need her
    Given I am signed in as "ann@example.test"

  @needs:ann
  Scenario: A sign-in lasts from page to page
    When I open "/settings"
    Then I see the "Sign out" button
    And I do not see the "Sign in" link

  Scenario: A customer signs out
    Given I am signed in as "ann@example.test"
    When I click the "Sign out" button
    Then I see the "Sign in" button
    And I do not see the "Sign out" button
