Feature: The live page

  @step
  Scenario: the page is well made
    Then the page passes "accessible, no_clipped_text, no_overlap, no_covered_controls, no_horizontal_overflow"

  @opening @check:no_console_errors,no_network_failures
  Scenario: A feature appears, and is opened
    Given I open the live page
    Then I see "Write your first scenario by using your app"
    When a feature appears on disk
    Then I see "A new cart is <b>empty</b>"
    When I click the button containing "Paying for tea"
    Then I see "Chekout" in the "Steps" list
    And the page is well made

  @mending @check:no_console_errors,no_network_failures
  Scenario: Running, looking back and mending
    Given I open the live page
    Then I see "Write your first scenario by using your app"
    And the page is well made

    When a feature appears on disk
    Then I see "A new cart is <b>empty</b>"
    When I click the "Run all" button
    Then I see the "failed" img in the listitem containing "Paying for tea"
    And I see the "passed" img in the listitem containing "A new cart"
    And the "Run failed" button is enabled
    And I see "Chekout" in the "Steps" list
    When I fill "Filter" with "@checkout"
    Then I do not see "A new cart"

    When I click the button containing "Paying for tea"
    And I click the button containing "Add to cart"
    Then I see "The page just before step 2, with its target marked."
    And I see "POST /api/cart" in the "Requests" list

    When I click the "Run" button
    Then I see "Paused"
    And I see "closest" in the "Steps" list
    And the page is well made
    When I click the "Edit" button
    And I fill "Edit step 4" with "I click the \"Check"
    Then I see the option containing "\"Checkout\" button"
    When I press "Tab"
    Then I see "1 match"
    When I press "Enter"
    Then I see 4 of the "passed" img in the "Steps" list
    When I click the "Continue" button
    Then I see "Passed"
    When I click the "Save" button
    Then I see "Saved to"

  @recording @check:no_console_errors,no_network_failures
  Scenario: Recording, asserting and saving
    Given I set the colour scheme to "dark"
    And I open the live page
    When I click the "Record a scenario" button
    Then I see "What you do here becomes steps."
    When I point at 'the "Settings" link' in the app and click
    And I click the button containing "the URL path is"
    Then I see "Then the URL path is" in the "Steps" list
    When I point at 'the "Name" field' in the app and click
    And I press "Z"
    Then I see "I fill the \"Name\" field" in the "Steps" list
    When I point at 'the "Delivery" field' in the app and click
    And I click the "Express" button in the dialog
    Then I see "I select \"Express\"" in the "Steps" list
    And I see "What you do here becomes steps."
    When I reload the page
    And I click the "Assert" button
    And I point at 'the "Name" field' in the app and click
    Then I see "has the value" in the "Details" region
    And the page is well made
    When I press "Enter"
    Then I see "has the value" in the "Steps" list
    When I click the "Save" button
    And I press "Enter"
    Then I see "Give the scenario a name"
    When I fill "Name" with "A name is kept"
    And I press "Enter"
    Then I see "a_name_is_kept.feature" in the alert containing "Saved to"
