<?php

declare(strict_types=1);

// A transfer is two entries, each in its account's partition. They are loaded in bulk, and totalled by a scan.

use Cassandra\Decimal;

$session = Cassandra::cluster()
    ->withContactPoints(getenv('CASSANDRA_HOST') ?: '127.0.0.1')
    ->withPort((int) (getenv('CASSANDRA_PORT') ?: 9042))
    ->withPlainValues()
    ->build()
    ->connect();
$session->execute("CREATE KEYSPACE IF NOT EXISTS demo
    WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
$session->execute('USE demo');
$session->execute('CREATE TABLE IF NOT EXISTS ledger (
    account text, transfer bigint, amount decimal, PRIMARY KEY (account, transfer))');

$entries = static function (): Generator {
    $accounts = ['bank', 'landlord', 'shop', 'tenant'];
    for ($transfer = 1; $transfer <= 1000; $transfer++) {
        // Amounts are strings, since a float cannot hold 0.10.
        $amount = sprintf('%d.%02d', $transfer % 50, ($transfer * 7) % 100);
        yield "transfer {$transfer}, debit" => [$accounts[$transfer % 3], $transfer, "-{$amount}"];
        yield "transfer {$transfer}, credit" => [$accounts[($transfer % 3) + 1], $transfer, $amount];
    }
    yield 'a line with a comma' => ['shop', 1001, '12,50'];
};
$loaded = $session->executeMany(
    'INSERT INTO ledger (account, transfer, amount) VALUES (?, ?, ?)',
    $entries(),
    ['idempotent' => true],
    onFailure: static fn(string $key, Throwable $error) => print "Skipped {$key}. {$error->getMessage()}\n",
);
echo "Loaded {$loaded} entries\n";

// Decimal objects add up exactly.
[$balances, $total] = [[], new Decimal(0)];
foreach ($session->scan('ledger', ['account', 'amount'], ['plain_values' => false]) as $entry) {
    $balances[$entry['account']] = $entry['amount']->add($balances[$entry['account']] ?? new Decimal(0));
    $total = $total->add($entry['amount']);
}
ksort($balances);
foreach ($balances + ['total' => $total] as $account => $balance) {
    printf("%-8s %9s\n", $account, $balance);
}
