"""Made-up support tickets. Each has words of its class among words that say nothing."""

import numpy as np
import pandas as pd

ENGLISH = {
    "card": "card pin contactless chip wallet swallowed",
    "loan": "loan mortgage interest borrow repayment instalment",
    "login": "password login username locked browser verification",
    "travel": "abroad holiday currency exchange airport euros",
    "": "please help today my the about again still thanks hello why when need problem with since week question",
}
CHINESE = {
    "card": "银行卡 信用卡 刷卡 卡片",
    "loan": "贷款 利息 还款 房贷",
    "login": "密码 登录 账号 验证",
    "": "请问 今天 我的 还是 谢谢 你好 为什么 需要 问题 帮忙 已经 现在",
}
ARABIC = {
    "card": "بطاقة 💳 الصراف الشريحة",
    "loan": "قرض فائدة 🏠 تقسيط",
    "": "مرحبا شكرا اليوم مشكلة لماذا أريد مساعدة منذ أسبوع سؤال 🙂 متى",
}


def tickets(rows=300, seed=0, language=ENGLISH, space=" ", slips=0.0):
    """`slips` is the share of rows whose words are of no class."""
    rng = np.random.default_rng(seed)
    labels = rng.choice([name for name in language if name], rows)
    messages = []
    for label in labels:
        telling = rng.choice(language["" if rng.random() < slips else label].split(), 2)
        messages.append(space.join(rng.permutation([*telling, *rng.choice(language[""].split(), 5)])))
    return pd.DataFrame({"message": messages, "label": labels})
