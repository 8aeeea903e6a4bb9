import module java.sql;

/// For test_flight.py. It takes HOST:PORT and a query of a text, a decimal and a count.
void main(String[] args) throws SQLException {
  String url = "jdbc:arrow-flight-sql://" + args[0] + "?useEncryption=false";
  String token = System.getenv("CLEARDAY_TOKEN");
  try (Connection connection = DriverManager.getConnection(url + "&token=" + token)) {
    IO.println(connection.getMetaData().getDatabaseProductName());
    printColumn(connection.getMetaData().getTables(null, null, "%", null), "TABLE_NAME");
    printColumn(connection.getMetaData().getColumns(null, null, "entries", "%"), "COLUMN_NAME");
    printTotals(connection.createStatement().executeQuery(args[1]));
  }
  try (Connection connection = DriverManager.getConnection(url, "anyone", token)) {
    printTotals(connection.prepareStatement(args[1]).executeQuery());
  }
  try {
    DriverManager.getConnection(url, "anyone", "wrong").close();
  } catch (SQLException refusal) {
    IO.println(refusal.getMessage());
  }
}

void printColumn(ResultSet rows, String name) throws SQLException {
  StringJoiner line = new StringJoiner(" ");
  while (rows.next()) line.add(rows.getString(name));
  rows.close();
  IO.println(line);
}

void printTotals(ResultSet rows) throws SQLException {
  while (rows.next()) IO.println(rows.getString(1) + " " + rows.getBigDecimal(2) + " " + rows.getLong(3));
  rows.close();
}
