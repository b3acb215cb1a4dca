Feature: The help desk

  Rule: Tickets are worked on in one page

    Background:
      Given I open "/desk/"

    Scenario: The page is laid out for screen readers
      Then the page has the structure:
        """
        - main:
          - heading "Help desk" [level=1]
          - list "Waiting":
            - listitem: Late parcel
          - button /^Clear/
        """
      And the "Shop" link has the attribute "target" with the value "_blank"
      And the console has no errors

    Scenario: Solving a ticket
      When I drag "Wrong size" to the "Solved" list
      Then the "Solved" list has the items:
        | Lost password |
        | Wrong size    |
      And the "Waiting" list does not contain the items:
        | Wrong size |

    Scenario: Clearing asks first
      When I click the "Clear solved" button
      Then a browser dialog said "Clear all solved tickets?"
      And I see "Lost password"
      When I accept the next browser dialog
      And I click the "Clear solved" button
      Then I do not see "Lost password"

    Scenario: Files go in and out
      When I upload "receipt.csv" to "Receipt"
      Then I see "Attached receipt.csv"
      When I click the "Export" button
      Then the file "waiting.txt" was downloaded containing "Late parcel"

    Scenario: The shop opens beside it
      When I click the "Shop" link
      And I switch to the new browser tab
      Then the URL is "/"
      When I close the browser tab
      Then the title is "Help desk"

  Rule: The page follows its user

    Scenario: The date is the user's own
      Given I set the locale to "de-DE"
      And I set the time zone to "Asia/Tokyo"
      And I fix the clock at "2030-01-31T20:00:00Z"
      When I open "/desk/"
      Then I see "1. Februar 2030"

    Scenario: An idle agent is asked after a quarter of an hour
      Given I set the local storage item "agent" to "Ann"
      And I fix the clock at "2030-01-31 09:00"
      And I open "/desk/"
      When I advance the clock by 10 minutes
      Then the status has the text "On duty: Ann"
      When I advance the clock by 5 minutes
      Then the status has the text "Are you still there?"
