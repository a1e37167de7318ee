<?php

declare(strict_types=1);

// Cassandra has no joins, so each way to look a user up has a table of its own. A logged batch keeps them in step.

namespace Accounts;

use Cassandra;
use Cassandra\BatchStatement;

enum Plan: string
{
    case Free = 'free';
    case Pro = 'pro';
}

final class Account
{
    /** @param list<string> $roles */
    public function __construct(
        public readonly string $userName,
        public readonly string $email,
        public readonly Plan $plan,
        public readonly array $roles,
    ) {}
}

$session = Cassandra::cluster()
    ->withContactPoints(getenv('CASSANDRA_HOST') ?: '127.0.0.1')
    ->withPort((int) (getenv('CASSANDRA_PORT') ?: 9042))
    ->withPlainValues()
    ->build()
    ->connect();
$session->execute("CREATE KEYSPACE IF NOT EXISTS demo
    WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
$session->execute('USE demo');
$columns = 'user_name text, email text, plan text, roles set<text>';
$session->execute("CREATE TABLE IF NOT EXISTS accounts ({$columns}, PRIMARY KEY (user_name))");
$session->execute("CREATE TABLE IF NOT EXISTS accounts_by_email ({$columns}, PRIMARY KEY (email))");

$save = static function (Account $account, ?Account $old = null) use ($session): void {
    $batch = new BatchStatement(Cassandra::BATCH_LOGGED);
    $values = [$account->userName, $account->email, $account->plan, $account->roles];
    foreach (['accounts', 'accounts_by_email'] as $table) {
        $batch->add("INSERT INTO {$table} (user_name, email, plan, roles) VALUES (?, ?, ?, ?)", $values);
    }
    if ($old !== null && $old->email !== $account->email) {
        $batch->add('DELETE FROM accounts_by_email WHERE email = ?', [$old->email]);
    }
    $session->execute($batch);
};
$find = static fn(string $query, string $key): ?Account => $session
    ->execute($query, ['arguments' => [$key], 'row_class' => Account::class])
    ->first();

$save(new Account('sam', 'sam@example.com', Plan::Free, []));
$old = $find('SELECT * FROM accounts WHERE user_name = ?', 'sam');
$save(new Account('sam', 'sam@example.org', Plan::Pro, ['editor', 'admin']), $old);

foreach (['sam@example.com', 'sam@example.org'] as $email) {
    $account = $find('SELECT * FROM accounts_by_email WHERE email = ?', $email);
    echo
        $account === null
            ? "{$email}: nobody\n"
            : "{$email}: {$account->userName}, {$account->plan->name}, " . implode(' and ', $account->roles) . "\n"
    ;
}
