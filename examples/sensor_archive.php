<?php

declare(strict_types=1);

// Readings are partitioned by sensor and day, so that no partition grows without end, and they expire by themselves.

$session = Cassandra::cluster()
    ->withContactPoints(getenv('CASSANDRA_HOST') ?: '127.0.0.1')
    ->withPort((int) (getenv('CASSANDRA_PORT') ?: 9042))
    ->withPlainValues()
    ->build()
    ->connect();
$session->execute("CREATE KEYSPACE IF NOT EXISTS demo
    WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
$session->execute('USE demo');
$session->execute('CREATE TABLE IF NOT EXISTS sensor_readings (
    sensor text, day date, at timestamp, celsius double, PRIMARY KEY ((sensor, day), at))');

$monday = new DateTimeImmutable('2024-03-04 UTC');
$readings = static function () use ($monday): Generator {
    foreach (new DatePeriod($monday, new DateInterval('PT10M'), $monday->modify('+3 days')) as $at) {
        $celsius = (int) $at->format('j') + ((12 - abs((int) $at->format('G') - 12)) / 2);
        // One date-time serves for both columns.
        yield ['roof', $at, $at, $celsius, 30 * 86_400];
    }
};
$stored = $session->executeMany(
    'INSERT INTO sensor_readings (sensor, day, at, celsius) VALUES (?, ?, ?, ?) USING TTL ?',
    $readings(),
);
echo "Stored {$stored} readings\n";

// A question about several days is one query for each partition, all at once.
$futures = [];
foreach (['2024-03-04', '2024-03-05', '2024-03-06'] as $day) {
    $futures[$day] = $session->executeAsync('SELECT min(celsius) AS low, max(celsius) AS high FROM sensor_readings WHERE sensor = ? AND day = ?', ['arguments' => [
        'roof',
        $day,
    ]]);
}
foreach (Cassandra\Futures::all($futures) as $day => $rows) {
    echo "{$day}: {$rows[0]['low']} to {$rows[0]['high']} °C\n";
}

// A slice of one partition comes in the order of time. One loop reads it, however many pages it takes.
$evening = $session->execute('SELECT at, celsius, ttl(celsius) AS seconds_left FROM sensor_readings
    WHERE sensor = ? AND day = ? AND at >= ?', [
    'arguments' => ['roof', $monday, $monday->setTime(23, 30)],
    'page_size' => 2,
]);
foreach ($evening->stream() as $reading) {
    $days = round($reading['seconds_left'] / 86_400);
    echo "{$reading['at']->format('D H:i')}: {$reading['celsius']} °C, kept for {$days} days\n";
}
